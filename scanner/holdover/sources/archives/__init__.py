"""Archives and compressed files, unpacked into the scratch folder within limits."""
