# The challenges, easiest first. Each is NAME.yaml and NAME.py, with "_" for "-".
#   parameters  those of solve        threads  how many a starter launches        data  the parts of the Python input
- vector-add
- grayscale
- transpose
- dot-product
- convolution-1d
- box-blur
- histogram
- softmax
- layer-norm
- rotary-embedding
- prefix-sum
- top-k
- sparse-matvec
- tiled-gemm
- half-gemm
- attention
