embed_models = [python, files('embed_models.py')]
models_lock = files('../../resource/models.lock')
named_models = get_option('models')
model_search = run_command(
  embed_models,
  'find',
  models_lock,
  meson.project_build_root() / 'libmetric/models',
  named_models == '' ? get_option('models_url') : '',
  meson.project_source_root() / (named_models == '' ? '../shared/models' : named_models),
  check: named_models != '',
)
model_folder = model_search.stdout().strip()
if model_folder == ''
  warning('No built-in models: ' + model_search.stderr().strip() + '. Use -Dmodels=FOLDER.')
else
  # The licence lies beside the models, or above them in a checkout of their repository.
  licence = model_folder / (fs.exists(model_folder / 'LICENSE') ? 'LICENSE' : '../LICENSE')
  if not fs.exists(licence)
    error('The models in @0@ must come with their LICENSE file.'.format(model_folder))
  endif
  install_data(licence, rename: 'LICENSE.models', install_dir: get_option('datadir') / 'doc/libmetric')
endif

library_sources += files(
  'load.c',
  'model_string.c',
  'parse.c',
  'percentile.c',
  'pooling.c',
  'predict.c',
  'svm.c',
)
library_sources += custom_target(
  output: 'builtin_models.c',
  command: [embed_models, 'embed', models_lock, '@OUTPUT@', model_folder],
)
