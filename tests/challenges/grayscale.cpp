#include <cstdint>

extern "C" void solve(const uint8_t* image, uint8_t* output, int height, int width) {
  for (int i = 0; i < height * width; ++i, image += 3)
    output[i] = (77 * image[0] + 150 * image[1] + 29 * image[2] + 128) >> 8;
}
