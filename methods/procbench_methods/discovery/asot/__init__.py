"""ASOT (Xu and Gould, CVPR 2024): self-training on temporally consistent optimal transport."""
