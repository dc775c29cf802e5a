# What the stand-ins for the tools of macOS share. They are in Perl, with no modules, so that they start in a few
# milliseconds. They read the real processes from /proc.
package StandIn;

sub slurp { open(my $file, '<', $_[0]) or return ''; local $/; return <$file> // '' }

sub pids { opendir(my $proc, '/proc'); return sort { $a <=> $b } grep { /^\d+$/ } readdir $proc }

# A test's own state: `runs` gets a line for each run, `jobs` lists the launchd jobs, and `within` names a folder outside
# which ps shows nothing but itself.
sub state_file { return $ENV{STAND_IN_STATE} ? "$ENV{STAND_IN_STATE}/$_[0]" : '/dev/null' }

sub note_run { open(my $runs, '>>', state_file('runs')) or return; print $runs join(' ', getppid, @_), "\n" }

sub refuse { print STDERR "$_[0]\n"; exit 1 }

# The locale of one category, as on macOS 14: there is no C.UTF-8, and plain UTF-8 serves for LC_CTYPE alone. If any
# category names a locale that is not there, they all stay C.
sub locale {
  my %chosen = map { $_ => $ENV{LC_ALL} || $ENV{$_} || $ENV{LANG} || 'C' } qw(LC_CTYPE LC_TIME LC_NUMERIC);
  for (keys %chosen) {
    next if $_ eq 'LC_CTYPE' && $chosen{$_} eq 'UTF-8';
    return 'C' if $chosen{$_} !~ /^(?:C|POSIX|[a-z]{2}_[A-Z]{2}(?:\.UTF-8)?)$/;
  }
  return $chosen{$_[0]};
}

sub prints_utf8 { return locale('LC_CTYPE') =~ /UTF-8$/ }

1;
