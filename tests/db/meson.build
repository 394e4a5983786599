c_tests += {'formula': files('test-formula.c')}
foreach name : ['codec', 'mailbox', 'scope', 'source', 'spill', 'sql', 'stash', 'writer']
  c_tests += {name: files('test-' + name + '.c', 'scratch.c')}
endforeach
