add_library(roost_mpi SHARED accumulate.c boxes.c call.c calls.c collect.c folder.c retrieve.c route.c sharded.c unions.c)
add_library(roost::mpi ALIAS roost_mpi)
roost_add_kernels(roost_mpi pieces_kernels.c)
target_include_directories(roost_mpi PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_options(roost_mpi PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-threadsafe-statics,-fno-exceptions>")
target_link_libraries(roost_mpi PUBLIC roost::roost MPI::MPI_C PRIVATE m)
target_link_options(roost_mpi PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(roost_mpi PROPERTIES
  EXPORT_NAME mpi VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINKER_LANGUAGE C INSTALL_RPATH $ORIGIN
  C_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)

install(DIRECTORY include/roost TYPE INCLUDE)
install(TARGETS roost_mpi EXPORT roost-mpi)
install(EXPORT roost-mpi NAMESPACE roost:: DESTINATION ${package_dir})
