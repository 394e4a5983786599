executable('generate-profile', 'generate-profile.c', dependencies: db_dep)
executable('profile-queries', 'profile-queries.c', dependencies: db_dep)
