"""The workbooks and the scripts that speed is measured against."""
