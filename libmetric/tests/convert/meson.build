converter = executable('test-converter', 'test_converter.c', dependencies: harness)
test('converter', converter, suite: ['shaders', 'threads'], timeout: 120)

if have_libav
  swscale = executable('test-swscale', 'test_swscale.c', dependencies: [harness, libav])
  test('swscale', swscale, suite: 'cpu', timeout: 120)
  test('swscale-slow', swscale, args: '--slow', suite: 'slow', timeout: 300)
endif
