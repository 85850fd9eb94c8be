spvlink_add_project_test(docs.examples test_docs.py packaging)
set_tests_properties(docs.examples PROPERTIES RESOURCE_LOCK install)
