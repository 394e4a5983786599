executable('resolver-print', 'resolver-print.c', dependencies: importers_dep)
