"""The real systems that `like:` names, and oneDNN."""
