# A user's project, built against an installed libroost_mpi.
cmake_minimum_required(VERSION 3.25)
project(sharded LANGUAGES C)

find_package(roost REQUIRED COMPONENTS mpi)
add_executable(sharded ../../../examples/sharded.c)
target_link_libraries(sharded PRIVATE roost::mpi)
