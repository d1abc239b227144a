# What `cmake --install` installs, and the .deb of it. The engine finds its modules in lib/ under its prefix.
include(CMakePackageConfigHelpers)

install(TARGETS spl DESTINATION bin)
install(FILES ${CMAKE_BINARY_DIR}/bin/esprocx DESTINATION bin)
install(TARGETS esplanade EXPORT EsplanadeTargets DESTINATION lib INCLUDES DESTINATION include)
install(FILES ../include/esplanade.h DESTINATION include)

install(EXPORT EsplanadeTargets NAMESPACE Esplanade:: FILE EsplanadeConfig.cmake DESTINATION lib/cmake/Esplanade)
write_basic_package_version_file(EsplanadeConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/EsplanadeConfigVersion.cmake DESTINATION lib/cmake/Esplanade)
configure_file(esplanade.pc.in esplanade.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/esplanade.pc DESTINATION lib/pkgconfig)

set(documents share/doc/esplanade)
install(FILES ../LICENSE DESTINATION ${documents} RENAME copyright)
install(FILES ../README.md DESTINATION ${documents})
install(DIRECTORY ../docs DESTINATION ${documents})
foreach(licence ${THIRD_PARTY_LICENCES})
  cmake_path(GET licence PARENT_PATH package)
  cmake_path(GET package FILENAME name)
  install(FILES ${licence} DESTINATION ${documents}/licences RENAME ${name})
endforeach()

if(TARGET esplanade_parquet)
  # Arrow has a folder of its own, so as not to displace another copy on the system.
  set_target_properties(esplanade_parquet PROPERTIES INSTALL_RPATH $ORIGIN/esplanade)
  install(TARGETS esplanade_parquet DESTINATION lib)
  install(FILES ${arrow_libraries} DESTINATION lib/esplanade)
  file(GLOB arrow_licences ${ARROW_FOLDER}-*.dist-info/licenses/*.txt)
  install(FILES ${arrow_licences} DESTINATION ${documents}/licences/arrow)
endif()

# The man pages and completions come from the command's own help, when it is installed.
find_program(PYTHON python3 REQUIRED)
set(manuals ${CMAKE_CURRENT_BINARY_DIR}/share)
install(CODE "execute_process(COMMAND \"${PYTHON}\" \"${CMAKE_CURRENT_SOURCE_DIR}/manuals.py\"
                              \"$<TARGET_FILE:spl>\" \"${manuals}\" COMMAND_ERROR_IS_FATAL ANY)")
install(DIRECTORY ${manuals} DESTINATION .)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME esplanade)
set(CPACK_PACKAGE_CONTACT "Esplanade's authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "engine for SPL, the grid language of esProc")
set(CPACK_PACKAGE_DESCRIPTION "Runs SPL scripts on compressed columns, with no JVM.
It has the commands spl and esprocx, and a C library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These load on first use, so dpkg-shlibdeps cannot see them.
find_package(ICU QUIET COMPONENTS i18n)
string(REGEX MATCH "^[0-9]*" icu "${ICU_VERSION}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libcurl4, libedit2, libicu${icu}, libuchardet0, libzip5 | libzip4")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libmariadb3, libodbc2, libpq5, libsqlite3-0")
include(CPack)
