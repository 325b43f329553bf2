title: Box blur
level: medium
statement: >-
  Replace each pixel of an image, `height` by `width`, with the mean of the 5 by 5 square around it. Beyond the
  border, the nearest pixel is repeated.
hint: >-
  The blur separates into one pass along the rows and one along the columns, and both fit in one tile of shared
  memory.
parameters: >-
  const float* image, float* output, int height, int width
threads: height * width
data: image
tests:
  - {height: 1, width: 9}
  - {height: 3, width: 2}
  - {height: 37, width: 53}
  - {height: 130, width: 259}
benchmarks:
  - {height: 4099, width: 6007}
cpu_benchmarks:
  - {height: 401, width: 603}
