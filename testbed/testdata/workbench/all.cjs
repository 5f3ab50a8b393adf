// Uses the workbench in one headless browser. workbench_test.go starts the servers and sets the environment.

require('./writing.cjs');
require('./keeping.cjs');
require('./reading.cjs');
require('./watching.cjs');
