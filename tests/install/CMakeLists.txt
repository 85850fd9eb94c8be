spvlink_add_project_test(install.packages test_packages.py packaging)
spvlink_add_project_test(install.subproject test_subproject.py packaging)
# Installing writes its list of files into the build folder.
set_tests_properties(install.packages PROPERTIES RESOURCE_LOCK install)
