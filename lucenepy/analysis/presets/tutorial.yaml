# The chain of Doug Sparling's Lucene dialogue tutorial.
tokenizer: quotation
filters: [quotation, lowercase, stop, dialoguePayload]
