"""A module per rule. `run` takes the rule's inputs and settings, and fills `output_directory`."""
