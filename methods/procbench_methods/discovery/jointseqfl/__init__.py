"""Joint dynamic summarisation (Elhamifar and Naing, ICCV 2019)."""
