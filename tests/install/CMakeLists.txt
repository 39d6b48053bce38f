# A user's project, built against an installed Roost.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES C)

find_package(roost REQUIRED COMPONENTS static)
foreach(library roost roost_static)
  add_executable(with_${library} ../../examples/quickstart.c)
  target_link_libraries(with_${library} PRIVATE roost::${library})
endforeach()

add_executable(collisions ../../examples/collisions/main.c ../../examples/command.c)
roost_add_kernels(collisions ../../examples/collisions/kernels.c)
target_link_libraries(collisions PRIVATE roost::roost)
