"""The Inria instructional videos (Alayrac et al., CVPR 2016), also known as YTI."""
