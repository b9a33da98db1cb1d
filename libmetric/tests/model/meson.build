test('model', executable('test-model', 'test_model.c', dependencies: harness), suite: 'cpu', timeout: 300)
