"""One module for each executable. Each defines `main()`."""
