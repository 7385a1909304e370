"""The methods of the discovery track: one module or folder for each."""
