# The tests of plugins and of the shader toolkit.
