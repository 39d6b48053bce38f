# Headers, both libraries, and the files for find_package(roost) and pkg-config.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/roost)
install(DIRECTORY include/roost TYPE INCLUDE)
install(TARGETS roost EXPORT roost-shared)
install(TARGETS roost_static EXPORT roost-static)
install(EXPORT roost-shared NAMESPACE roost:: DESTINATION ${package_dir})
install(EXPORT roost-static NAMESPACE roost:: DESTINATION ${package_dir})

configure_package_config_file(cmake/roost-config.cmake.in roost-config.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(roost-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/roost-config.cmake ${PROJECT_BINARY_DIR}/roost-config-version.cmake
              cmake/roost-kernels.cmake
        DESTINATION ${package_dir})

# Paths are relative to the .pc file, so that the prefix can be chosen at install time.
file(RELATIVE_PATH pc_to_includes ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(pc_private_libs "${OpenMP_C_FLAGS} -pthread -lm")
if(ROOST_CUDA)
  string(APPEND pc_private_libs " -L${CUDAToolkit_LIBRARY_DIR} -lcudart_static -ldl -lrt")
endif()
configure_file(cmake/roost.pc.in roost.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/roost.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
