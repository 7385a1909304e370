"""ProceL (Elhamifar and Naing, ICCV 2019): annotations, with features that users extract."""
