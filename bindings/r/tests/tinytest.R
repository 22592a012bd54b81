tinytest::test_package("permsea", color = FALSE, verbose = 1)
