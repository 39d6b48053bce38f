set(ROOST_PEER_FLAGS -march=native CACHE STRING "Compiler flags for the CPU peers, and for the kernels beside them")

enable_language(CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_executable(roost-bench
  bitsets.c bitsets_openmp.c cases.c column.c data.c files.c filters.c filters_openmp.c
  loops.c main.c openmp.c rings.c roost.c segments.c segments_openmp.c sorts.c sorts_gnu.cpp tables.c timing.c)
roost_add_kernels(roost-bench filter_kernels.c loop_kernels.c segment_kernels.c sequence_kernels.c
  sort_kernels.c table_kernels.c view_kernels.c)
target_link_libraries(roost-bench PRIVATE roost::roost OpenMP::OpenMP_C OpenMP::OpenMP_CXX m)
set_source_files_properties(boost.cpp tables_boost.cpp bitsets_openmp.c filters_openmp.c openmp.c segments_openmp.c
  sorts_gnu.cpp PROPERTIES COMPILE_OPTIONS "${ROOST_PEER_FLAGS}")
# Clang finds libstdc++'s parallel mode using what libstdc++ deprecates.
set_property(SOURCE sorts_gnu.cpp APPEND PROPERTY COMPILE_OPTIONS -Wno-deprecated-declarations)
list(TRANSFORM ROOST_PEER_FLAGS PREPEND "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>" OUTPUT_VARIABLE kernel_flags)
set_source_files_properties(loop_kernels.c segment_kernels.c PROPERTIES COMPILE_OPTIONS "${kernel_flags}")

if(ROOST_CUDA)
  target_sources(roost-bench PRIVATE column_cuda.cu cub.cu segments_cuda.c sorts_cub.cu)
  target_link_libraries(roost-bench PRIVATE CUDA::cusparse)
  target_compile_definitions(roost-bench PRIVATE BENCH_WITH_CUDA)
endif()

find_path(ROOST_BOOST_INCLUDE_DIR boost/unordered/concurrent_flat_set.hpp DOC "The headers of Boost 1.84 or newer")
if(ROOST_BOOST_INCLUDE_DIR)
  target_sources(roost-bench PRIVATE boost.cpp tables_boost.cpp)
  target_compile_definitions(roost-bench PRIVATE BENCH_WITH_BOOST)
  target_include_directories(roost-bench SYSTEM PRIVATE ${ROOST_BOOST_INCLUDE_DIR})
else()
  message(STATUS "roost-bench will not time Boost: 1.84 or newer was not found (set CMAKE_PREFIX_PATH)")
endif()

if(ROOST_MPI)
  add_executable(roost-bench-mpi mpi.c)
  target_link_libraries(roost-bench-mpi PRIVATE roost::mpi)
endif()
