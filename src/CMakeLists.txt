set(sources
    core/arrays.c core/backend_cpu.c core/call.c core/checksum.c core/clone.c core/context.c core/error.c
    core/event.c core/event_cpu.c core/estimate.c core/file.c core/flat.c core/memory.c core/pool_cpu.c
    core/scratch.c core/share.c core/share_cpu.c core/store.c core/threads.c core/whole.c
    primitives/arithmetic.c primitives/array.c primitives/lanes.c primitives/parallel.c primitives/run.c
    primitives/run_cpu.c primitives/sharing.c
    segments/calls.c segments/counts.c segments/parallel.c segments/walk.c segments/walk_cpu.c
    split/partition.c split/plan.c split/tiles_cpu.c
    sort/order.c sort/rows_cpu.c sort/sort.c sort/sort_cpu.c sorted/calls.c sorted/merge.c sorted/parallel.c
    sorted/search.c sorted/splice.c
    map/batch.c map/calls.c map/clone.c map/combine_cpu.c map/export.c map/file.c map/growth.c map/ids.c map/keys.c
    map/lookup_cpu.c map/map.c map/routes_cpu.c map/share.c map/sieve_cpu.c map/slots_cpu.c map/survey_cpu.c
    map/tidy.c map/validate.c map/view.c map/write.c map/write_cpu.c map/writer_cpu.c
    multimap/build.c multimap/chains.c multimap/copy.c multimap/file.c multimap/merge.c multimap/multimap.c
    multimap/count.c multimap/own_cpu.c multimap/read.c multimap/retrieve.c
    filter/batch.c filter/filter.c filter/filter_cpu.c bloom/bloom.c cuckoo/cuckoo.c cuckoo/shape.c
    hyperloglog/hyperloglog.c bitset/bitset.c bitset/sweep.c
    atomic/atomic.c atomic/locks.c ring/calls.c ring/layout.c ring/ring.c
    relational/aggregate.c relational/groups.c relational/isin.c relational/join.c
    relational/key_runs.c relational/results.c relational/sorted_join.c relational/unique.c
    relational/isin_cpu.c relational/unique_cpu.c relational/unique_bins_cpu.c relational/unique_pieces_cpu.c)
# Written as a user's kernels are: one object has the code for both back ends.
set(kernel_sources
    primitives/lanes_kernels.c segments/counts_kernels.c
    map/row_kernels.c map/slot_kernels.c map/tidy_kernels.c
    multimap/build_kernels.c multimap/read_kernels.c
    filter/filter_kernels.c ring/ring_kernels.c sort/sort_kernels.c sorted/merge_kernels.c sorted/passes_kernels.c
    relational/aggregate_kernels.c relational/join_kernels.c relational/sorted_kernels.c
    relational/unique_kernels.c)
set(isa_sources
    primitives/builtin_isa.c primitives/pack_isa.c
    segments/bounds_isa.c segments/fold_isa.c segments/move_isa.c
    split/partition_isa.c split/tile_isa.c map/read_isa.c map/sieve_isa.c map/tagged_isa.c map/write_isa.c
    multimap/own_isa.c
    filter/codes_isa.c bloom/bloom_isa.c cuckoo/cuckoo_isa.c hyperloglog/hyperloglog_isa.c
    bitset/bitset_isa.c bitset/sweep_isa.c relational/numberer_isa.c)
set(cuda_sources
    core/backend_cuda.c core/event_cuda.c core/fill_cuda.cu core/launch_cuda.c core/load_cuda.c core/share_cuda.c
    primitives/builtin_cuda.cu primitives/run_cuda.c
    segments/fold_cuda.cu segments/move_cuda.cu segments/walk_cuda.c
    split/bins_cuda.cu split/partition_cuda.cu split/tiles_cuda.cu
    sort/bytes_cuda.cu sort/leaf_cuda.cu sort/seed_cuda.cu sort/short_cuda.cu sort/sort_cuda.c
    sort/split_cuda.cu sort/tally_cuda.cu
    map/combine_cuda.cu map/direct_cuda.cu map/lookup_cuda.cu map/lookup_steps_cuda.c map/own_cuda.cu
    map/routes_cuda.c map/slots_cuda.cu map/survey_cuda.cu
    multimap/few_cuda.cu multimap/own_cuda.cu relational/isin_cuda.cu relational/unique_cuda.cu
    filter/filter_cuda.cu bloom/bloom_cuda.cu cuckoo/cuckoo_cuda.cu cuckoo/own_cuda.cu hyperloglog/hyperloglog_cuda.cu
    bitset/bitset_cuda.cu bitset/sweep_cuda.cu)

# A float sequence must round alike on every back end.
set_source_files_properties(primitives/builtin_isa.c PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
set_source_files_properties(primitives/builtin_cuda.cu PROPERTIES COMPILE_OPTIONS -fmad=false)

# Both libraries are made from the same objects.
set(objects)
function(roost_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
  target_include_directories(${name} PRIVATE . ../include)
  target_compile_definitions(${name} PRIVATE
    $<$<BOOL:${ROOST_CUDA}>:ROOST_WITH_CUDA> $<$<NOT:$<BOOL:${ROOST_AVX512}>>:ROOST_WITHOUT_AVX512>)
  target_link_libraries(${name} PRIVATE OpenMP::OpenMP_C)
  set(objects ${objects} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

roost_add_objects(roost_objects ${sources})

set(isas portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND isas avx2)
  if(ROOST_AVX512)
    list(APPEND isas avx512)
  endif()
endif()
set(avx2_flags -mavx2 -mbmi -mbmi2 -mprfchw)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl -mprefer-vector-width=512)
foreach(isa IN LISTS isas)
  roost_add_objects(roost_${isa} ${isa_sources})
  target_compile_definitions(roost_${isa} PRIVATE ROOST_ISA=${isa})
  target_compile_options(roost_${isa} PRIVATE ${${isa}_flags})
endforeach()

set(dependencies OpenMP::OpenMP_C Threads::Threads m)
if(ROOST_CUDA)
  set_source_files_properties(${kernel_sources} PROPERTIES LANGUAGE CUDA)
  roost_add_objects(roost_cuda ${cuda_sources} ${kernel_sources})
  target_include_directories(roost_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  # Without exceptions and guarded statics, nvcc's objects need no C++ runtime.
  target_compile_options(roost_cuda PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-threadsafe-statics,-fno-exceptions;-Xfatbin=-compress-all>")
  list(APPEND dependencies CUDA::cudart_static)
else()
  target_sources(roost_objects PRIVATE ${kernel_sources})
endif()

add_library(roost SHARED ${objects})
add_library(roost_static STATIC ${objects})
foreach(library roost roost_static)
  add_library(roost::${library} ALIAS ${library})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME roost LINKER_LANGUAGE C CUDA_RUNTIME_LIBRARY None)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE ${dependencies})
endforeach()
set_target_properties(roost PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(roost PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
