"""Issues shared by all conversations, and who moves the talk to which of them."""
