find_package(ZLIB REQUIRED)

add_library(genome STATIC genome/arguments.c genome/reader.c genome/stream.c)
roost_add_kernels(genome genome/kernels.c)
target_link_libraries(genome PUBLIC roost::roost ZLIB::ZLIB)
add_library(counting STATIC kmers/counting.c)
roost_add_kernels(counting kmers/kernels.c)
target_link_libraries(counting PUBLIC genome)
add_executable(kmers kmers/main.c)
target_link_libraries(kmers PRIVATE counting)
if(ROOST_MPI)
  add_executable(kmers_mpi kmers/mpi.c)
  target_link_libraries(kmers_mpi PRIVATE counting roost::mpi)
endif()

add_executable(screen screen/main.c)
roost_add_kernels(screen screen/kernels.c)
target_link_libraries(screen PRIVATE genome)

add_library(command STATIC command.c)
target_link_libraries(command PUBLIC roost::roost)
foreach(name bfs bitset collisions join multimap_kernel segments spmv)
  add_executable(${name} ${name}/main.c)
  roost_add_kernels(${name} ${name}/kernels.c)
  target_link_libraries(${name} PRIVATE command m)
endforeach()

target_sources(bfs PRIVATE bfs/metis.c)
# Its launch bounds are more than some GPUs allow, so it is built for all.
set_target_properties(collisions PROPERTIES CUDA_ARCHITECTURES "${ROOST_CUDA_ARCHITECTURES}")

add_executable(voxels voxels/cloud.c voxels/main.c)
roost_add_kernels(voxels voxels/kernels.c)
target_link_libraries(voxels PRIVATE roost::roost m)

add_executable(quickstart quickstart.c)
target_link_libraries(quickstart PRIVATE roost::roost)
