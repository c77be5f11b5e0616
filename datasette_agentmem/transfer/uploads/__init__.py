"""Files that the owner uploads from a browser, from their arrival until they are imported."""
