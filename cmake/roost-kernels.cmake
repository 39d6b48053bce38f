# roost_add_kernels(target files...) adds files of kernels to a target that links to Roost. They are compiled with
# nvcc if ROOST_KERNELS_CUDA is on and there is one, and otherwise as their names say, for the CPU alone.
#
# It is a macro because CMake can enable a language only outside functions.
macro(roost_add_kernels target)
  target_sources(${target} PRIVATE ${ARGN})
  if(ROOST_KERNELS_CUDA)
    include(CheckLanguage)
    check_language(CUDA)
  endif()
  if(ROOST_KERNELS_CUDA AND CMAKE_CUDA_COMPILER)
    if(NOT CMAKE_CUDA_COMPILER_LOADED)
      roost_prepare_for_cuda(${target} "${CMAKE_CURRENT_FUNCTION}")
      enable_language(CUDA)
    endif()
    roost_compile_as_cuda(${target} ${ARGN})
  elseif(NOT CMAKE_C_COMPILER_LOADED)
    set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
  endif()
endmacro()

# A language is enabled for one directory and those below it, which must hold every target that links the kernels.
function(roost_prepare_for_cuda target calling_function)
  get_target_property(type ${target} TYPE)
  get_target_property(home ${target} SOURCE_DIR)
  if(calling_function OR NOT (CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR OR
                              (type STREQUAL "EXECUTABLE" AND home STREQUAL CMAKE_CURRENT_SOURCE_DIR)))
    message(FATAL_ERROR "roost_add_kernels(${target}) cannot enable CUDA from here. Call enable_language(CUDA) in "
                        "the top directory first, or set ROOST_KERNELS_CUDA=OFF to build for the CPU alone.")
  endif()
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES "${ROOST_CUDA_ARCHITECTURES}" CACHE STRING "CUDA architectures")
  endif()
endfunction()

function(roost_compile_as_cuda target)
  set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CUDA)
  get_target_property(architectures ${target} CUDA_ARCHITECTURES)
  if(NOT architectures)
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
  endif()
  get_target_property(runtime ${target} CUDA_RUNTIME_LIBRARY)
  if(NOT runtime)
    set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY Static)
  endif()
  target_compile_features(${target} PRIVATE cuda_std_17)
endfunction()
