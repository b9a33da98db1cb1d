files_sources += files('gate.c', 'names.c', 'result.c', 'statistics.c', 'storage.c', 'table.c')
