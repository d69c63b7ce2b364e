<#
.SYNOPSIS
Builds this checkout and installs symbridge for the current user, replacing an earlier version.
.PARAMETER Git
Build the repository at this URL instead.
.PARAMETER Archive
Install this release archive instead. Its .sha256 file must be beside it.
.PARAMETER Package
Install nothing, and write a release archive and its checksum to this folder.
.PARAMETER Uninstall
Remove the program. Settings, memories and caches stay.
.PARAMETER Prefix
Use the bin folder below this one. The default is Cargo's folder.
.PARAMETER DebugBuild
Build quickly, without optimisation.
#>
[CmdletBinding(DefaultParameterSetName = 'Checkout', PositionalBinding = $false)]
param(
    [Parameter(ParameterSetName = 'Git', Mandatory)] [string] $Git,
    [Parameter(ParameterSetName = 'Archive', Mandatory)] [string] $Archive,
    [Parameter(ParameterSetName = 'Package', Mandatory)] [string] $Package,
    [Parameter(ParameterSetName = 'Uninstall', Mandatory)] [switch] $Uninstall,
    [string] $Prefix = (@($env:CARGO_INSTALL_ROOT, $env:CARGO_HOME, [IO.Path]::Combine($HOME, '.cargo')) -match '.')[0],
    [switch] $DebugBuild
)

Set-StrictMode -Version Latest
$ErrorActionPreference = 'Stop'

function Get-FullPath([string] $Path) {
    $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Path)
}

function Get-Checksum([string] $File) {
    (Get-FileHash -LiteralPath $File -Algorithm SHA256).Hash.ToLowerInvariant()
}

function Invoke-Build([string[]] $Source) {
    if (-not (Get-Command cargo -ErrorAction SilentlyContinue)) {
        throw 'Rust is needed, and cargo is not on PATH. Install Rust 1.95 or later with rustup, and the C++ build tools that it offers'
    }
    cargo install --locked --no-track --profile $(if ($DebugBuild) { 'dev' } else { 'release' }) --root $work @Source
    if ($LASTEXITCODE) { throw 'the build failed' }
}

function Invoke-CheckoutBuild {
    $crate = Join-Path $PSScriptRoot 'bridge'
    if (-not (Test-Path -LiteralPath $crate)) { throw 'this script is not in a checkout. Give -Git URL or -Archive FILE' }
    Invoke-Build '--path', $crate
}

# Paths are relative, since the tar that comes with Git takes a drive letter for a host.
function Invoke-Tar([string[]] $Arguments) {
    Push-Location -LiteralPath $built
    try { tar @Arguments } finally { Pop-Location }
    if ($LASTEXITCODE) { throw "tar failed. Is it an archive of $program for this system?" }
}

function Expand-Release([string] $File) {
    if (-not [IO.File]::Exists($File)) { throw "there is no file $File" }
    if (-not [IO.File]::Exists("$File.sha256")) { throw "$File.sha256 is missing. Put the archive's checksum beside it" }
    if (-not [IO.File]::ReadAllText("$File.sha256").ToLowerInvariant().StartsWith((Get-Checksum $File))) {
        throw "$File does not match its checksum. Get both again"
    }
    [IO.File]::Copy($File, (Join-Path $built 'release.tar.gz'))
    Invoke-Tar '-xzf', 'release.tar.gz', $program
}

# Most licences of the crates that are linked in ask to be passed on with the program.
function Copy-License([string] $Platform) {
    $manifest = '--locked', '--manifest-path', (Join-Path $PSScriptRoot 'Cargo.toml')
    $tree = cargo tree @manifest -p symbridge -e normal --prefix none --format '{p} {l}'
    $metadata = cargo metadata @manifest --format-version 1 --filter-platform $Platform
    if (-not ($tree -and $metadata)) { throw 'cargo cannot list the crates' }
    $crates = $tree -notmatch '^symbridge' -replace ' \(\*\)$' | Sort-Object -Unique
    $licenses = [IO.Directory]::CreateDirectory((Join-Path $built 'licenses')).FullName
    [IO.File]::WriteAllLines((Join-Path $licenses 'CRATES.txt'), [string[]] $crates)
    foreach ($crate in ($metadata | ConvertFrom-Json).packages) {
        if (-not ($crates -like "$($crate.name) v$($crate.version) *")) { continue }
        $own = [IO.Directory]::CreateDirectory((Join-Path $licenses "$($crate.name)-$($crate.version)")).FullName
        Get-ChildItem -LiteralPath ([IO.Path]::GetDirectoryName($crate.manifest_path)) |
            Where-Object Name -Match '^(licen[cs]e|copy|notice)' | Copy-Item -Destination $own -Recurse
    }
}

function Compress-Release([string] $Folder) {
    $version = (& (Join-Path $built $program) version) -replace ' ', '-'
    $platform = ((rustc -vV) -match '^host: ')[0] -replace '^host: '
    $name = "$version-$platform.tar.gz"
    $extras = 'LICENSE', 'README.md', 'install.ps1'
    foreach ($extra in $extras) { [IO.File]::Copy((Join-Path $PSScriptRoot $extra), (Join-Path $built $extra)) }
    Copy-License $platform
    Invoke-Tar (@('-czf', $name, $program, 'licenses') + $extras)
    $file = Join-Path ([IO.Directory]::CreateDirectory($Folder).FullName) $name
    [IO.File]::Copy((Join-Path $built $name), $file, $true)
    [IO.File]::WriteAllText("$file.sha256", "$(Get-Checksum $file)  $name`n")
    "Wrote $file and its checksum"
}

# Windows lets a running program be renamed, but not deleted. What is left goes the next time.
function Remove-Installed {
    if ([IO.File]::Exists($installed)) { [IO.File]::Move($installed, "$installed.$([Guid]::NewGuid()).old") }
    foreach ($old in [IO.Directory]::GetFiles($bin, "$program.*.old")) {
        Remove-Item -LiteralPath $old -Force -ErrorAction SilentlyContinue
    }
}

function Install-Built {
    $draft = Join-Path ([IO.Directory]::CreateDirectory($bin).FullName) "new-$program"
    [IO.File]::Copy((Join-Path $built $program), $draft, $true)
    try {
        $version = & $draft version
        if ($LASTEXITCODE -or -not $version) { throw 'that program does not run on this system. Nothing was changed' }
        Remove-Installed
        [IO.File]::Move($draft, $installed)
    } finally {
        [IO.File]::Delete($draft)
    }
    "Installed $version in $bin"
    if (($env:PATH -split [IO.Path]::PathSeparator) -notcontains $bin) { 'Add that folder to PATH' }
    'Next, in your repository: symbridge setup --client claude-code (or another), and symbridge doctor --project .'
}

function Uninstall-Program {
    if (-not [IO.File]::Exists($installed)) { throw "there is no symbridge in $bin. Give the -Prefix that it was installed with" }
    & $installed stop
    Remove-Installed
    "Removed $installed. Settings, memories and caches stay; docs/configuration.md says where they are"
}

[string] $program = if ($env:OS -eq 'Windows_NT') { 'symbridge.exe' } else { 'symbridge' }
[string] $bin = Join-Path (Get-FullPath $Prefix) 'bin'
[string] $installed = Join-Path $bin $program
[string] $work = Join-Path ([IO.Path]::GetTempPath()) "symbridge-$([Guid]::NewGuid())"
[string] $built = [IO.Directory]::CreateDirectory((Join-Path $work 'bin')).FullName
try {
    switch ($PSCmdlet.ParameterSetName) {
        'Uninstall' { Uninstall-Program }
        'Git' { Invoke-Build "--git=$Git", 'symbridge'; Install-Built }
        'Archive' { Expand-Release (Get-FullPath $Archive); Install-Built }
        'Package' { Invoke-CheckoutBuild; Compress-Release (Get-FullPath $Package) }
        default { Invoke-CheckoutBuild; Install-Built }
    }
} catch {
    [Console]::Error.WriteLine("install.ps1: $_")
    exit 1
} finally {
    Remove-Item -LiteralPath $work -Recurse -Force -ErrorAction SilentlyContinue
}
exit 0
