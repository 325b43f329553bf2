#include <algorithm>

extern "C" void solve(const float* image, float* output, int height, int width) {
  for (int i = 0; i < height * width; ++i) {
    float sum = 0;
    for (int j = 0; j < 25; ++j) {
      sum += image[std::clamp(i / width + j / 5 - 2, 0, height - 1) * width +
                   std::clamp(i % width + j % 5 - 2, 0, width - 1)];
    }
    output[i] = sum / 25;
  }
}
