function love.conf(settings)
  settings.window.title = "Mortar: click to blast, space to rewind"
  settings.window.width, settings.window.height, settings.window.depth = 960, 540, 24
  settings.modules.audio = false
end
