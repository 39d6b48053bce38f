find_package(ZLIB REQUIRED)

add_executable(kmers kmers/counter.c kmers/fasta.c kmers/main.c)
roost_add_kernels(kmers kmers/kernels.c)
target_link_libraries(kmers PRIVATE roost::roost ZLIB::ZLIB)

add_library(command STATIC command.c)
target_link_libraries(command PUBLIC roost::roost)
foreach(name collisions join multimap_kernel segments spmv)
  add_executable(${name} ${name}/main.c)
  roost_add_kernels(${name} ${name}/kernels.c)
  target_link_libraries(${name} PRIVATE command m)
endforeach()

add_executable(voxels voxels/cloud.c voxels/main.c)
roost_add_kernels(voxels voxels/kernels.c)
target_link_libraries(voxels PRIVATE roost::roost m)

add_executable(quickstart quickstart.c)
target_link_libraries(quickstart PRIVATE roost::roost)
