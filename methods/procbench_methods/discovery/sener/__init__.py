"""Unsupervised segmentation of complex activities (Sener and Yao, CVPR 2018)."""
