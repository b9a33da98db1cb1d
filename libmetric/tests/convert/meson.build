converter = executable('test-converter', 'test_converter.c', dependencies: harness)
test('converter', converter, suite: ['shaders', 'threads'], timeout: 120)
benchmark('conversions', executable('bench-conversions', 'bench_conversions.c', dependencies: harness), timeout: 300)

if have_libav
  swscale = executable('test-swscale', 'test_swscale.c', dependencies: [harness, libav])
  test('swscale', swscale, suite: ['cpu', 'libav'], timeout: 120)
  test('swscale-slow', swscale, args: '--slow', suite: 'slow', timeout: 300)
endif
