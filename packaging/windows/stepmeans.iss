; The Windows installer, for Inno Setup 6.3 or later. packaging/make_bundle.py compiles it and supplies Version.

[Setup]
AppId=Stepmeans
AppName=Stepmeans
AppVersion={#Version}
SourceDir=..\..\dist
OutputDir=.
DefaultDirName={autopf}\Stepmeans
DisableProgramGroupPage=yes
; Many users have no administrator's rights.
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0.17763
ChangesAssociations=yes
ChangesEnvironment=yes
UninstallDisplayIcon={app}\stepmeans-window.exe
SolidCompression=yes
WizardStyle=modern

[Tasks]
Name: "path"; Description: "Let command prompts find stepmeans (adds it to your PATH)"

[InstallDelete]
; An earlier version's libraries must not mix with these.
Type: filesandordirs; Name: "{app}\_internal"; Check: HoldsStepmeans

[Files]
Source: "stepmeans\*"; DestDir: "{app}"; Flags: ignoreversion recursesubdirs

[Icons]
Name: "{autoprograms}\Stepmeans"; Filename: "{app}\stepmeans-window.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.stepmeans"; ValueType: string; ValueData: "Stepmeans.Project"; Flags: uninsdeletevalue uninsdeletekeyifempty
Root: HKA; Subkey: "Software\Classes\Stepmeans.Project"; ValueType: string; ValueData: "Stepmeans project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Stepmeans.Project\DefaultIcon"; ValueType: string; ValueData: "{app}\stepmeans-window.exe,0"
Root: HKA; Subkey: "Software\Classes\Stepmeans.Project\shell\open\command"; ValueType: string; ValueData: """{app}\stepmeans-window.exe"" ""%1"""

[Run]
Filename: "{app}\stepmeans-window.exe"; Description: "Open Stepmeans"; Flags: nowait postinstall skipifsilent

[Code]
function HoldsStepmeans: Boolean;
begin
  Result := FileExists(ExpandConstant('{app}\stepmeans-window.exe'));
end;

{ The PATH of whoever the installation is for. Other entries stay as they are. }
procedure SetOnPath(Wanted: Boolean);
var
  Root, Place: Integer;
  Key, Path, Folder: String;
begin
  Root := HKCU;
  Key := 'Environment';
  if IsAdminInstallMode then
  begin
    Root := HKLM;
    Key := 'SYSTEM\CurrentControlSet\Control\Session Manager\Environment';
  end;
  Folder := ExpandConstant('{app}');
  if RegValueExists(Root, Key, 'Path') and not RegQueryStringValue(Root, Key, 'Path', Path) then
    Exit;
  Place := Pos(';' + AnsiLowercase(Folder) + ';', ';' + AnsiLowercase(Path) + ';');
  if Wanted = (Place > 0) then
    Exit;
  if not Wanted then
  begin
    if Place > 1 then
      Place := Place - 1;
    Delete(Path, Place, Length(Folder) + 1);
  end
  else if Path = '' then
    Path := Folder
  else
    Path := Path + ';' + Folder;
  RegWriteExpandStringValue(Root, Key, 'Path', Path);
end;

procedure CurStepChanged(Step: TSetupStep);
begin
  if Step = ssPostInstall then
    SetOnPath(WizardIsTaskSelected('path'));
end;

procedure CurUninstallStepChanged(Step: TUninstallStep);
begin
  if Step = usUninstall then
    SetOnPath(False);
end;
