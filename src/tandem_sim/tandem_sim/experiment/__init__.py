"""The advisory paper's protocol and its controls, over several seeds."""
