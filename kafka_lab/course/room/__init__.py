"""How a group of learners did: the file that each one exports, and those files side by side."""
