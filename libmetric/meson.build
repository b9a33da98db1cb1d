fs = import('fs')
embed_models = [python, files('model/embed_models.py')]
models_lock = files('../resource/models.lock')
named_models = get_option('models')
model_search = run_command(
  embed_models,
  'find',
  models_lock,
  meson.current_build_dir() / 'models',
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

library_sources = files(
  'api/adapt.c',
  'api/calls.c',
  'api/catalogue.c',
  'api/finish.c',
  'api/flow.c',
  'api/maps.c',
  'api/open.c',
  'api/outbox.c',
  'api/outputs.c',
  'api/predict.c',
  'api/scorer.c',
  'api/self_test.c',
  'api/supervisor.c',
  'api/totals.c',
  'core/abilities.c',
  'core/arena.c',
  'core/cache.c',
  'core/declare.c',
  'core/device.c',
  'core/host.c',
  'core/picture.c',
  'core/picture_copy.c',
  'core/picture_pool.c',
  'core/plan.c',
  'core/registry.c',
  'core/request.c',
  'core/support.c',
  'core/workers.c',
  'cpu/executor.c',
  'model/load.c',
  'model/parse.c',
  'model/pooling.c',
  'model/predict.c',
  'model/svm.c',
  'vulkan/adapters.c',
  'vulkan/borrowed_device.c',
  'vulkan/buffer.c',
  'vulkan/commands.c',
  'vulkan/engine.c',
  'vulkan/features.c',
  'vulkan/gpu.c',
  'vulkan/import.c',
  'vulkan/instance.c',
  'vulkan/intake.c',
  'vulkan/intake_record.c',
  'vulkan/memory.c',
  'vulkan/own_device.c',
  'vulkan/pipeline.c',
  'vulkan/queues.c',
  'vulkan/record.c',
  'vulkan/staging.c',
  'vulkan/tuning.c',
  'vulkan/verdict.c',
)
compile_library_shader = [compile_shader, '-I' + meson.current_source_dir()]
unpack_source = files('vulkan/unpack.comp')
library_sources += custom_target(
  input: [
    unpack_source,
    custom_target(input: unpack_source, output: 'unpack_shader.spv', depfile: 'unpack.d', command: compile_library_shader),
  ],
  output: 'unpack_shader.c',
  command: [pack_shader, '@INPUT@', '@OUTPUT@', 'unpack_shader', 'vulkan/unpack_layout.h'],
)
subdir('plugin')
library_sources += plugin_sources
library_sources += custom_target(
  output: 'builtin_models.c',
  command: [embed_models, 'embed', models_lock, '@OUTPUT@', model_folder],
)

# Only Vulkan's headers, wrapped to keep them out of the pkg-config file: the loader is opened at run time.
vulkan_headers = declare_dependency(
  compile_args: '-I' + dependency('vulkan').get_variable(pkgconfig: 'includedir'),
)
library_dependencies = [libm, threads, jansson, dependency('dl'), plugin_dependencies]
libmetric_unsealed = static_library(
  'metric_unsealed',
  library_sources,
  c_args: ['-DMETRIC_VERSION="@0@"'.format(meson.project_version()), plugin_args],
  include_directories: public_include,
  dependencies: [library_dependencies, vulkan_headers],
  link_whole: feature_libraries,
  gnu_symbol_visibility: 'hidden',
)
libmetric = shared_library(
  'metric',
  link_whole: libmetric_unsealed,
  dependencies: library_dependencies,
  version: meson.project_version(),
  install: true,
)
install_headers('include/metric/metric.h', 'include/metric/vulkan.h', subdir: 'metric')
subdir('package')

metric_dep = declare_dependency(
  link_with: libmetric_unsealed,
  include_directories: public_include,
  dependencies: library_dependencies,
)
