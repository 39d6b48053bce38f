# Compiles and runs the C snippets of the manual. Each is cut into pieces, which the tests include by name:
# "map/calls.2.inc" is the second piece under the heading "Calls" of docs/map.md. See pieces.cmake.
include(pieces.cmake)

set(sources main.c columns.c containers.c patterns.c views.c)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set(pieces "")
foreach(page IN LISTS pages)
  roost_cut_page(${page} pieces)
endforeach()
roost_check_pieces("${pieces}" ${sources} sharded.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages} ${sources} sharded.c)

function(roost_add_manual_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR}/pieces)
  target_link_libraries(${name} PRIVATE test_support)
  # Views compile fastest at -O1, which drops their dead branches early. Snippets leave out fields that are zero.
  target_compile_options(${name} PRIVATE -O1 -Wno-missing-field-initializers)
endfunction()

roost_add_manual_program(test_manual ${sources})
# Two snippets declare a `ctx` of their own, and one passes on Arrow's signed lengths.
set_source_files_properties(containers.c PROPERTIES COMPILE_OPTIONS "-Wno-shadow;-Wno-sign-conversion")
roost_add_runs(manual cpu test_manual)

if(ROOST_MPI)
  roost_add_manual_program(test_manual_mpi sharded.c)
  target_link_libraries(test_manual_mpi PRIVATE roost::mpi)
  roost_add_runs(manual_mpi cpu ${CMAKE_CURRENT_SOURCE_DIR}/../mpirun.sh ${MPIEXEC_EXECUTABLE} 1
                 $<TARGET_FILE:test_manual_mpi>)
endif()
