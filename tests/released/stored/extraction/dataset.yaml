format_version: 1
fps: 3.0
features: colours.py:Colours-1
