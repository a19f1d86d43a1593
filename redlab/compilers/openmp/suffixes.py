"""The endings of source files that flang and clang take."""

FIXED_FORM_SUFFIXES = (".f", ".for", ".ftn", ".f77", ".fpp")
FORTRAN_SUFFIXES = (".f90", ".f95", ".f03", ".f08", ".f18", *FIXED_FORM_SUFFIXES)
CPP_SUFFIXES = (".cpp", ".cc", ".cxx")
