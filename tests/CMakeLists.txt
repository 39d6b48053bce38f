find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC harness.c model.c twin.c)
target_link_libraries(test_support PUBLIC roost::roost PkgConfig::cmocka Threads::Threads m)

# Each test runs once per back end. It exits with 77 if there is no GPU.
function(roost_add_runs name backends)
  foreach(backend IN LISTS backends)
    add_test(NAME ${name}.${backend} COMMAND ${ARGN} ${backend})
    set_tests_properties(${name}.${backend} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS ${backend})
  endforeach()
endfunction()

function(roost_add_suite name)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test_support)
  roost_add_runs(${name} "${ARGN}" test_${name})
endfunction()

foreach(name allocator core map_errors map_keys map_random map_room map_values processes)
  roost_add_suite(${name} cpu cuda)
endforeach()
roost_add_suite(hash cpu)
roost_add_suite(huge cuda)
if(ROOST_CUDA)
  roost_add_suite(streams cuda)
  target_link_libraries(test_streams PRIVATE CUDA::cudart_static)
endif()
