package runners

import "github.com/byline-dev/byline/internal/note"

var (
	maven  = Family{Name: "jvm", Files: "pom.xml"}
	gradle = Family{Name: "jvm", Files: "build.gradle build.gradle.kts settings.gradle settings.gradle.kts"}
	dotnet = Family{Name: "dotnet", Files: "*.sln *.slnx *.csproj *.fsproj"}
)

const (
	mavenSkipsTests     = "-DskipTests -Dmaven.test.skip"
	mavenIgnoresFailure = "-fn --fail-never -Dmaven.test.failure.ignore"
)

var mavenFlags = Flags{
	Whole: "clean validate compile test-compile test package verify install",
	Plain: "-B --batch-mode -o --offline -e -X -U -V -T= -am --also-make -ntp --no-transfer-progress " +
		"-fae --fail-at-end -s= -DskipTests -Dmaven.test.skip -D=style.color=* -D=file.encoding=* -D=maven.repo.local=* -D=org.slf4j.* " +
		"-D=trimStackTrace=* -D=forkCount=* -D=surefire.useFile=* -D=spring.profiles.active=* -D=jacoco.skip* -D=gpg.skip* -D=maven.javadoc.skip*",
	// Any other property may choose among the tests.
	Narrow: "-D= --define= -pl= --projects= -rf= -N -Dtest= -Dit.test= -Dgroups= -DexcludedGroups= -DskipITs", Wider: "-P=", Chdir: "-f= --file=",
	Lenient: mavenIgnoresFailure, Reformats: mavenIgnoresFailure, Idle: "-v", Quiet: "-q --quiet",
}

const mavenLevel = `(\[\w+\] +)?`

var mavenOutput = Output{
	Report: &mavenReport,
	Passes: []Pattern{`\[INFO\] BUILD SUCCESS`}, Decides: true,
	Fails:    mavenLevel + `BUILD FAILURE|\[ERROR\] (Failed to execute goal|COMPILATION ERROR|Re-run Maven|To see the full stack trace|\[Help 1\])`,
	Symptoms: mavenLevel + `Tests run: .*(Failures|Errors): [1-9]`, Chatter: `\[INFO\]`,
	Empty: mavenLevel + `(No tests to run|Tests are skipped|Tests run: 0,)`, Ran: mavenLevel + `Tests run: [1-9]`,
	Nothing: `\[ERROR\] .*(No tests (were executed|matching pattern)|there is no POM in this directory|Unknown lifecycle phase)|Unable to parse command line options`,
}

var gradleFlags = Flags{
	Whole: "clean cleanTest test check build assemble lint",
	Plain: "--no-daemon --daemon --offline --console= --stacktrace -s --info -i --parallel --continue --rerun --rerun-tasks " +
		"--build-cache --no-build-cache --configuration-cache --no-configuration-cache --warning-mode= --max-workers= --fail-fast " +
		"-D=org.gradle.* -D=file.encoding=* -D=spring.profiles.active=*",
	Narrow: "-D= --tests= -x= --exclude-task=", Wider: "-P=", Chdir: "-p= --project-dir=", Idle: "-m -v -t --continuous", Quiet: "-q --quiet",
}

var gradleOutput = Output{
	Report: &gradleReport,
	Passes: []Pattern{`BUILD SUCCESSFUL`}, Decides: true, Fails: `BUILD FAILED|FAILURE: Build (failed|completed with)|(> Task )?:\S+ FAILED$`, Symptoms: `\S.* > .* FAILED$|e: file:`,
	Chatter: `\d+ actionable tasks?|Configuration cache entry|Consider enabling`,
	Empty:   `(> Task )?\S*:test (NO-SOURCE|SKIPPED)$`, Ran: `(> Task )?\S*:test( UP-TO-DATE| FROM-CACHE)?$`,
	Nothing: `(> )?No tests found for given includes|Task '.*' (not found|is ambiguous)|(> )?Unknown command-line option|Directory '.*' does not contain a Gradle build`,
}

var dotnetFlags = Flags{
	Plain: "--no-restore --nologo -c= --configuration= -v= --verbosity= -f= --framework= -l= --logger= --collect= --results-directory= --no-incremental " +
		"-clp= --tl= --disable-build-servers -p=:CollectCoverage=* -p=:Coverlet* -p=:TreatWarningsAsErrors=true",
	Narrow: "-p= --filter= --project= --no-build", Strict: "-warnaserror --warnaserror", Idle: "-t --list-tests", Verify: "--verify-no-changes",
}

const dotnetErrors = `Build FAILED\.|Build failed with |\s*[1-9]\d* Error\(s\)|\S.*: error (CS|FS|NU|NETSDK)\d+: `

var jvmRunners = [...]Runner{
	{Name: "mvn test", Commands: "mvn|mvnw|mvnd", Goals: "test verify", Unless: mavenSkipsTests, Kind: note.Test, Family: &maven, Flags: &mavenFlags, Operands: Names, Output: &mavenOutput},
	{Name: "mvn package", Commands: "mvn|mvnw|mvnd", Goals: "package install", Unless: mavenSkipsTests, Kind: note.General, Family: &maven, Flags: &mavenFlags, Operands: Names, Output: &mavenOutput},
	{Name: "mvn compile", Commands: "mvn|mvnw|mvnd", Goals: "compile test-compile test package verify install", Kind: note.Build, Family: &maven, Flags: &mavenFlags, Operands: Names, Output: &mavenOutput},

	{Name: "gradle test", Commands: "gradle|gradlew", Goals: "test *Test *Tests", NotGoals: "clean* assemble* compile* package*", Kind: note.Test, Family: &gradle, Flags: &gradleFlags, Operands: Names, Output: &gradleOutput},
	{Name: "gradle check", Commands: "gradle|gradlew", Goals: "check build", Unless: "-x --exclude-task", Kind: note.General, Family: &gradle, Flags: &gradleFlags, Operands: Names, Output: &gradleOutput},
	{Name: "gradle assemble", Commands: "gradle|gradlew", Goals: "build assemble* compile* classes testClasses jar", Kind: note.Build, Family: &gradle, Flags: &gradleFlags, Operands: Names, Output: &gradleOutput},
	{Name: "gradle lint", Commands: "gradle|gradlew", Goals: "lint lintDebug lintRelease detekt ktlintCheck spotlessCheck checkstyle*", Kind: note.Lint, Family: &gradle, Flags: &gradleFlags, Operands: Names, Output: &gradleOutput},

	{
		Commands: "dotnet test", Kind: note.Test, Family: &dotnet, Flags: &dotnetFlags, Operands: Names,
		Output: &Output{ // it prints a summary for each project
			Report: &dotnetReport,
			Passes: []Pattern{`Passed! +- Failed: +0, |Test Run Successful\.|Test summary: total: \d+, failed: 0,|Test run summary: Passed!`}, Whole: true, MustClose: true,
			Fails:  `Failed! +- Failed: |Test Run Failed\.|Test summary: total: \d+, failed: [1-9]|Test run summary: Failed!|\s*Failed \S+ \[|` + dotnetErrors,
			Doubts: `.*(Test Run Aborted|test run was aborted)`, Chatter: `\s*(Total tests|Passed|Skipped|Total time): `,
			Empty: `No test (is available|matches)|Skipped! +- `, Nothing: `MSBUILD : error MSB1`,
		},
	},
	{
		Commands: "dotnet build", Kind: note.Build, Family: &dotnet, Flags: &dotnetFlags, Operands: Names,
		Output: &Output{Passes: []Pattern{`\s*0 Error\(s\)$|Build succeeded( with .*)? in `}, Decides: true, Fails: dotnetErrors, Chatter: `Time Elapsed |Build succeeded\.`, Nothing: `MSBUILD : error MSB1`},
	},
	{Commands: "dotnet format", Kind: note.Format, Family: &dotnet, Flags: &dotnetFlags, Operands: Names, Formatter: true, Output: &Output{Silent: true, Fails: `\S.*: error [A-Z]+\d*: `}},
}
