"""What work leaves behind: verdicts, results, signatures and receipts."""
