"""Standard input and output as they really are: streams, character sets, text width and progress bars."""
