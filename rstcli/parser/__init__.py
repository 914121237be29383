"""The one `Parser`, which every command and the Python interface use."""
