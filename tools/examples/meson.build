# These find the libraries wherever they are: installed, or in a project that has Epicycle as a subproject.
project('epicycle-examples', 'c')

executable('embed', 'embed.c', dependencies: dependency('epicycle-sim', fallback: 'epicycle', default_options: 'parts=client'))
executable('client', 'client.c', dependencies: dependency('epicycle-client'))
executable('board', 'board.c', dependencies: dependency('epicycle-client'))
