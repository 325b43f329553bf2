title: Colour to grey
level: easy
statement: >-
  `image` has `height` rows of `width` pixels, each three bytes: red, green, blue. Write one byte for each pixel: `(77
  * red + 150 * green + 29 * blue + 128) >> 8`.
hint: >-
  A pixel is three bytes, so four pixels are three aligned words.
parameters: >-
  const uint8_t* image, uint8_t* output, int height, int width
threads: height * width
data: image
tests:
  - {height: 1, width: 5}
  - {height: 7, width: 13}
  - {height: 101, width: 67}
  - {height: 333, width: 257}
benchmarks:
  - {height: 4321, width: 7681}
cpu_benchmarks:
  - {height: 601, width: 803}
